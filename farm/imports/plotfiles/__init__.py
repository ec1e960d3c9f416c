"""Files of plot outlines, in and out. Nothing here touches the database."""
