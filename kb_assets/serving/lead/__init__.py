"""What a lead curates: solutions, articles, recurring problems and gaps."""
