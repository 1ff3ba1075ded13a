"""Tables: reading them, inferring the roles of their columns, and parsing their cells."""
