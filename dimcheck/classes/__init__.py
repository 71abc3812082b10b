"""What a class is: tables, symbolic formulas, readers and the catalogue."""
