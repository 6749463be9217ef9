"""Running the notebooks through papermill, and joining them into the report's page."""
