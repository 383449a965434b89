"""What lear_fast is measured against."""
