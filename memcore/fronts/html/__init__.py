"""What several pages, the routes and the report show, made without Streamlit."""
