"""What leaves sotakit: Codalab submissions and tables for the terminal."""
