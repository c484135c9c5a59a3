"""Listing, joining and parting projects."""
