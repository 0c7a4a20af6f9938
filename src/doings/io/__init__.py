"""Files in and out. Nothing above this package sees a format's quirks."""
