"""Captures that come with camera poses: one reader for each app or tool."""
