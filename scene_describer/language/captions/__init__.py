"""OBJ2TEXT (Yin and Ordonez 2017): a one-sentence gist of an object layout."""
