"""Which templates to offer first."""

from collections import defaultdict

from django.db.models import prefetch_related_objects

from ingest.languages import message_languages
from ingest.models import Message
from lexicons.words import split_words
from triage.accounts.models import User
from triage.categories.access.visibility import is_visible_to, memberships
from triage.categories.models import Answer, Verdict
from triage.categories.scheme import with_ancestors
from triage.desk.inbox.cases.grouping import whole_cases
from triage.desk.replies.models import ReplyTemplate
from triage.desk.replies.templating import usable_templates

RECENT_USES = 300
MOST_SUGGESTIONS = 5


def likeliest_templates(user: User, message: Message, language: str) -> list[ReplyTemplate]:
    """All of them, by its categories, its language, and its likeness to what each has answered."""
    if not (templates := list(usable_templates(user))):
        return []
    prefetch_related_objects(templates, "category__keywords")
    words = set(split_words(message.text))
    answers = dict(
        Verdict.objects.filter(message__in=whole_cases([message.pk]))
        .order_by("answer")
        .values_list("category", "answer")
    )
    # A parent's template fits too, but less well than the category's own.
    accepted = (each for each in memberships(user) if answers.get(each.pk) == Answer.YES)
    above = {parent for each in accepted for parent in with_ancestors(each)[1:]}
    uses = ReplyTemplate.answered.through.objects.filter(is_visible_to(user, "message")).order_by("-pk")
    likeness: dict[int, float] = defaultdict(float)
    for template_id, text in uses.values_list("replytemplate_id", "message__text")[:RECENT_USES]:
        likeness[template_id] = max(likeness[template_id], _overlap(words, set(split_words(text))))
    language_words = defaultdict(set)
    for template in templates:
        language_words[template.language].update(split_words(template.text))

    # A line of one language gives it to every message, whatever the message says.
    is_told = bool(language) and message_languages() != [language]

    def relevance(template: ReplyTemplate) -> float:
        fit = 0.25
        if template.category:
            keywords = {keyword.folded for keyword in template.category.keywords.all()}
            answer = answers.get(template.category.pk)
            is_likely = template.category in above or (answer is None and bool(keywords & words))
            fit = 1 if answer == Answer.YES else 0.75 * is_likely
        if is_told:
            understood = float(language == template.language or language in template.translations)
        else:
            understood = len(words & language_words[template.language]) / max(len(words), 1)
        return fit + understood + 2 * likeness[template.pk]

    return sorted(templates, key=relevance, reverse=True)


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / max(len(first | second), 1)
