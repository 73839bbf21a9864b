"""Paper 4.2: the scan's points are grouped and labelled."""
