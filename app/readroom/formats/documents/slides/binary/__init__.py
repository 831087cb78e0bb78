"""PowerPoint 97 to 2003 (.ppt), as the specification [MS-PPT] lays it out."""
