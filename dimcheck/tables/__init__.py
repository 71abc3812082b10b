"""How a finite table is stored: cells, the labels that their codes stand for, and names."""
