"""`/checkin` and its words. A handler returns False to pass the text on as a request."""
