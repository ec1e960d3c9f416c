"""From a file to rows under headings, whatever they are about. None of this needs a database."""
