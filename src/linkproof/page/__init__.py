"""From a response's bytes to facts about the page. The HTML library is used nowhere else."""
