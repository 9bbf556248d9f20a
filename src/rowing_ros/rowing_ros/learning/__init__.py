"""Classifiers, forward selection and folds. They know nothing of rowing."""
