"""Every answer of the API, declared once. The spec and the client's types follow from these."""
