"""From a file's columns to a study's questions: proposed, corrected by the researcher, applied. No Django here."""
