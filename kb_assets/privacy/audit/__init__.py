"""`kb audit`: what a sample of the cleaned text still gives away."""
