"""Open-vocabulary detection, placing and tracking of objects on the table."""
