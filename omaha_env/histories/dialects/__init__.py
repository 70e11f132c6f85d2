"""A reader for each way of writing hands down."""
