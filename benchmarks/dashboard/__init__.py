"""How quickly every page and API list answers, and how soon a slow phone can use Today and the map."""
