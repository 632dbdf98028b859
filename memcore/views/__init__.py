"""What the pages show, made from the trace alone and without Streamlit. All HTML comes from escaping templates."""
