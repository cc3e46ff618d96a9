"""What is where: selectors, geometry, and the scene as text."""
