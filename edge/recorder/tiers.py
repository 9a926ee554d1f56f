"""A take's annotations as they stand: the machine's labels, under a person's corrections."""

from collections.abc import Iterator
from itertools import chain, pairwise

from edge.analysis.language import Language
from edge.clusters.phonotype import Model
from edge.labeller import Labelled, Labeller
from edge.recorder.learning import labelling
from edge.recorder.marks import Stretch, marks_of, with_marks
from edge.recorder.project import Project
from edge.recorder.stored import Recipe, findings_of, recipe_of
from edge.recorder.takes import Take, list_takes
from edge.recorder.words import adapted


def given_language(recipe: Recipe) -> Language:
    """As the settings name it, with nothing learnt from the project."""
    if not (name := recipe.settings.analysis.language) or "phones" not in recipe.plan.tiers:
        return Language()
    from edge.languages import load_language

    return load_language(name)


def language_of(project: Project, recipe: Recipe) -> Language:
    return adapted(given_language(recipe), project) if "phones" in recipe.plan.tiers else Language()


class Annotator:
    """Labels takes with the model, names and corrections as they were when it was made."""

    def __init__(self, project: Project, model: Model | None = None, language: Language | None = None) -> None:
        self._project, self.recipe = project, recipe_of(project)
        self.model = labelling(project, self.recipe).model if model is None else model
        self.language = language or language_of(project, self.recipe)

    def takes(self) -> list[Take]:
        """Those that are analysed."""
        return list_takes(self._project, "analysis = ?", self.recipe.key)

    def labelled(self, take: Take, *, rows: bool = True) -> Iterator[Labelled]:
        """The machine's part, a few minutes at a time; nothing if the take awaits analysis."""
        if take.analysis == self.recipe.key:
            labeller = Labeller(self.recipe.plan.tiers, self.model, self.language, rows=rows)
            for found, following in pairwise(chain(findings_of(self._project, take.id), [None])):
                if found:
                    yield labeller.push(found, last=following is None)

    def tiers(self, take: Take) -> dict[str, list[Stretch]]:
        guesses: dict[str, list[tuple[float, float, str]]] = {name: [] for name in self.recipe.plan.tiers}
        for part in self.labelled(take, rows=False):
            for name, intervals in part.tiers.items():
                guesses[name] += intervals
        return with_marks(guesses, marks_of(self._project, take))
