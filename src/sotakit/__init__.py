"""sotakit"""
