"""`firstword bench`: measures any speech server as its clients hear it."""
