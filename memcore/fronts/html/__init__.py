"""HTML that several pages, the routes and the report share. It does not use Streamlit."""
