"""Classifying a class by its rate of mistakes, with proof."""
