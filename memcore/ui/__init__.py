"""The dashboard's Streamlit parts. The scripts in pages/ put them together."""
