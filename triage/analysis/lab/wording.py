"""What the pages call the lab's settings."""

from django.utils.translation import gettext_lazy as _

KINDS = {
    "unigrams": _("Unigrams"),
    "bigrams": _("Bigrams"),
    "trigrams": _("Trigrams"),
    "pos_unigrams": _("POS unigrams"),
    "pos_bigrams": _("POS bigrams"),
    "pos_trigrams": _("POS trigrams"),
    "word_pos": _("Word/POS pairs"),
    "length": _("Line length"),
    "non_stop_word": _("Contains a non-stop word"),
    "characters": _("Character n-grams"),
    "stretchy": _("Stretchy patterns"),
    "pattern": _("Regular expressions"),
    "column": _("Columns"),
}
SWITCHES = {
    "counts": _("Count occurrences"),
    "punctuation": _("Include punctuation"),
    "stem": _("Stem words"),
    "skip_stop_words": _("Skip stop words"),
}
LEARNERS = {
    "naive_bayes": _("Naive Bayes"),
    "logistic": _("Logistic regression"),
    "svm": _("Support vector machine"),
    "tree": _("Decision tree"),
    "pooled": _("Pooled multinomials"),
}
PARTS = {"cross_validation": _("Cross-validation"), "development": _("Development"), "test": _("Final test")}
ORDERS = {
    "kappa": _("Kappa"),
    "weight": _("Weight, for"),
    "against": _("Weight, against"),
    "frequency": _("Frequency"),
    "precision": _("Precision"),
    "recall": _("Recall"),
}
NUMBERS = {
    "shortest_characters": _("Shortest character n-gram"),
    "longest_characters": _("Longest character n-gram"),
    "stretchy_words": _("Most words in a stretchy pattern"),
    "stretchy_gap": _("Most words in its gap"),
    "min_messages": _("Fewest messages for a feature"),
    "best_features": _("Keep only the best (0 for all)"),
    "folds": _("Folds"),
    "development": _("Development, per cent"),
    "test": _("Final test, per cent"),
    "seed": _("Seed"),
}
ANSWERS = {"yes": _("Yes"), "no": _("No")}
