"""The only code that touches PDFium. `pdfium_worker.py` loads it in a process of its own, without the rest of sotakit,
so its modules import each other by relative names.
"""
