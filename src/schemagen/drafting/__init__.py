"""`draft` lists the text that tools lack, with the facts to write it from. `apply` judges that text and writes it."""
