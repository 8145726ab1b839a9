"""From spoken forms to each model's alphabet, keeping track of which word is which."""
