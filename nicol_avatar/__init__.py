"""The XR assistant's virtual world and skills."""
