"""marshmallow schemas. Requests are loaded with them; answers are only described by them."""
