"""A folder for each call: the witness fills a journal, from which the dossier is made."""
