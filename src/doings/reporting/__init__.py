"""The report: one page that needs no network. Its stylesheet and day rows serve the live page too."""
