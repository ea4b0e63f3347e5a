"""Users' files: tables, new rows and COCO annotations."""
