"""The cameras' pictures, with what is seen in them."""
