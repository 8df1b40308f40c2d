"""Studies, their versions, and the people who answer them."""
