"""Fields of the person or of the message, such as sex and age, and tables that give nobody away."""
