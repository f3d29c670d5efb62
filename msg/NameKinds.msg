# What kind of thing is meant by each name on `objects` that the ontology lacks.

string[] names
string[] kinds
