"""Making controllers, and new versions of them."""

from typing import TYPE_CHECKING

from django.db import IntegrityError, transaction
from django.db.models import Max, ProtectedError

from analysis.distances.models import Controller, Owned, ScoreTable, Version
from lab.errors import InputError
from lab.members import audit
from lab.members.models import Member

if TYPE_CHECKING:
    from analysis.distances.evidence import Test
    from analysis.fuzzy.controller import Controller as Fitted

RADIUS = 0.5


def shipped_controller() -> Controller:
    """The paper's controller. It is stored the first time that it is asked for."""
    if found := Controller.objects.filter(shipped=True).first():
        return found
    from analysis.fuzzy.controller import paper_controller

    fitted = paper_controller()
    rules = "\n".join(rule.sentence for rule in fitted.rules)
    note = "Shipped with Brushstroke, fitted to Hofstede's 78 Individualism scores."
    try:
        with transaction.atomic():
            controller = Controller.objects.create(name="The paper's controller", shipped=True)
            _store(Version(controller=controller, rules=rules, radius=RADIUS, note=note), fitted)
    except IntegrityError:
        return Controller.objects.get(shipped=True)
    return controller


def fit(rules: str, table: ScoreTable | None, radius: float = RADIUS) -> "Fitted":
    from analysis.fuzzy.fitting import fit_controller

    return fit_controller(rules, table.scores if table else None, radius=radius)


def add_version(
    controller: Controller,
    *,
    rules: str,
    table: ScoreTable | None = None,
    radius: float = RADIUS,
    note: str = "",
    by: Member | None,
) -> Version:
    """Fits the rules to the table. A controller that is not saved yet is saved with its first version."""
    if controller.shipped and rules.split() != controller.latest().rules.split():
        raise InputError("The paper's controller keeps the paper's rules. Save yours as a new controller.")
    note = note or ("Rules edited." if controller.pk else "First fit.")
    version = Version(controller=controller, table=table, rules=rules, radius=radius, note=note, author=by)
    return _store(version, fit(rules, table, radius))


def refit(controller: Controller, table: ScoreTable, *, by: Member) -> Version:
    """The latest rules on new data. A calibration belongs to the fit that it was made for, so none is carried over."""
    latest = controller.latest()
    note = f"Refitted to {table}."
    return add_version(controller, rules=latest.rules, table=table, radius=latest.radius, note=note, by=by)


def calibrate(version: Version, test: "Test", *, by: Member) -> Version:
    if (calibration := test.result.calibration) is None:
        raise InputError("Calibration needs measurements from at least 5 countries that have scores.")
    # Every member reads the note, and not every member may know of a study.
    source = f"a study's answers ({test.origin.lower()})" if test.origin else test.title
    calibrated = Version(
        controller=version.controller,
        table=version.table,
        rules=version.rules,
        radius=version.radius,
        note=f"Version {version.number}, calibrated to {source}."[:500],
        calibrated_to=test.fingerprint,
        author=by,
    )
    return _store(calibrated, version.fitted.calibrated(intercept=calibration.intercept, slope=calibration.slope))


def _store(version: Version, fitted: "Fitted") -> Version:
    with transaction.atomic():
        if version.controller.pk is None:
            version.controller.save()
        Controller.objects.select_for_update().get(pk=version.controller.pk)
        version.number = (version.controller.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version.document = fitted.to_document()
        version.save()
    return version


def delete(thing: Owned, *, by: Member) -> None:
    """A controller with its versions, a table of scores, or measurements."""
    if isinstance(thing, Controller) and thing.shipped:
        raise InputError("The paper's controller comes with the site and cannot be deleted.")
    with transaction.atomic():
        try:
            thing.delete()
        except ProtectedError:
            user = "Robots use one of its versions" if isinstance(thing, Controller) else "A controller is fitted to it"
            raise InputError(f"{thing} cannot be deleted. {user}.") from None
        audit.record(by, f"deleted the {thing._meta.verbose_name}", thing)
