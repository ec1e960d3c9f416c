"""Two records of one person become one."""

from django.db import transaction
from django.db.models import Count, ManyToOneRel, QuerySet

from alerts.models.farmers import Consent, ConsentEvent, Farmer
from farm.imports.journal import forget


def sharing_a_phone() -> QuerySet[Farmer]:
    """Some are a household, and some one person listed twice."""
    shared = (
        Farmer.objects.exclude(phone="").order_by().values("phone").annotate(n=Count("id")).filter(n__gt=1)
    )
    return Farmer.objects.filter(phone__in=shared.values("phone")).order_by("phone", "id")


def consent_after(kept: Farmer, other: Farmer) -> Farmer:
    """Whose consent stands: that of the one who spoke last, since either record's word was the person's."""
    stated = [farmer for farmer in (kept, other) if farmer.consent != Consent.NONE or farmer.consent_how]
    latest = ConsentEvent.objects.filter(farmer__in=stated).first()
    return other if latest and latest.farmer_id == other.pk else kept


@transaction.atomic
def merge(kept: Farmer, other: Farmer) -> None:
    """`kept` takes the plots, messages and history of `other`, and any detail that it lacks."""
    source = consent_after(kept, other)
    kept.consent, kept.consent_how = source.consent, source.consent_how
    for name in ("name", "phone", "email", "hamlet_id"):
        setattr(kept, name, getattr(kept, name) or getattr(other, name))
    kept.save()
    kept.plots.add(*other.plots.all())
    for relation in Farmer._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and not relation.field.model._meta.auto_created:
            key = relation.field
            key.model._default_manager.filter(**{key.name: other}).update(**{key.name: kept})
    kept.shared_messages.add(*other.shared_messages.all())
    kept.shared_messages.remove(*kept.messages.all())
    forget(kept)
    forget(other)
    other.delete()
