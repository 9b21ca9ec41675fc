"""The methods of `Index` that change an index."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from ...schema.builtin import locate
from ...schema.errors import known_options
from ...scoring.roles import check_definitions
from .base import IndexBase, PathLike, RoleDefinitions, flatten_paths

if TYPE_CHECKING:
    from ...ingest.pipeline import Added


class ChangingMethods(IndexBase):
    def ingest(self, *paths: PathLike | Sequence[PathLike], **options: Any) -> "Added":
        """Count parsed files and folders into a corpus: all of them, or on an error none.

        Options: corpus, format, columns, scheme, language, encoding, links, window, text, as_new,
        replace, skip_malformed, parse, keep_parses, workers, memory, scheduler.
        See docs/corpora.md.
        """
        from ...ingest.pipeline import Options, ingest

        self.close()
        chosen = Options(**known_options(options, Options))
        return ingest(self.path, flatten_paths(paths), chosen, self._progress)

    def import_counts(self, *paths: PathLike | Sequence[PathLike], **options: Any) -> "Added":
        """Add counts made elsewhere.

        Options: corpus, layout, columns, relations, target_pos, filler_pos, encoding, as_new,
        memory. See docs/import-export.md.
        """
        from ...ingest.imports.importing import ImportOptions, import_counts

        self.close()
        chosen = ImportOptions(**known_options(options, ImportOptions))
        return import_counts(self.path, flatten_paths(paths), chosen, self._progress)

    def remove(self, corpus: str, *, unfinished: bool = False) -> None:
        """Take a corpus out, or with `unfinished` only the work of its interrupted ingests."""
        from ...ingest.store.maintenance import remove

        self.close()
        remove(self.path, corpus, only_unfinished=unfinished)

    def merge(self, *others: PathLike | Sequence[PathLike], as_new: bool = False) -> None:
        """Copy in the corpora of other indexes. Corpora of the same name become one."""
        from ...ingest.store.maintenance import merge

        self.close()
        merge(
            self.path,
            [locate(path) for path in flatten_paths(others)],
            self._progress,
            as_new=as_new,
        )

    def rebuild(self, *paths: PathLike | Sequence[PathLike], **options: Any) -> list[str]:
        """Count the corpora again under today's rules, all at once. Returns their names.

        Text that the index does not store is read from its files; `paths` are where to look if
        those have moved. Options: corpus, text, language, encoding, workers, memory, scheduler.
        """
        from ...ingest.rebuilding import RebuildOptions, rebuild

        self.close()
        chosen = RebuildOptions(
            **known_options({"corpus": self._corpora, **options}, RebuildOptions)
        )
        return rebuild(self.path, flatten_paths(paths), chosen, self._progress)

    def subset(self, new: PathLike, where: str, **options: Any) -> Self:
        """Make an index of the documents that meet a SQL condition, and return it.

        Options: workers, memory, scheduler. See docs/text.md.
        """
        from ...ingest.subsets import SubsetOptions, write_subset
        from .examples import chosen_documents, require_text

        chosen = SubsetOptions(**known_options(options, SubsetOptions))
        db, (target,) = self._engine.db, flatten_paths([new])
        require_text(db)
        first_sentences = chosen_documents(db, where)["sentence_id"].to_numpy()
        write_subset(db.snapshot, target, first_sentences, where, chosen, self._progress)
        return type(self)(target, roles=self._roles, pandas=self._pandas, progress=self._progress)

    def roles(self, save: RoleDefinitions | None = None) -> pa.Table:
        """The roles and their relations. `save` stores definitions; an empty one is dropped."""
        if save:
            from ...ingest.store.maintenance import save_roles

            save_roles(self.path, check_definitions(save))
        defined = self._engine.roles.relations
        relations = [",".join(some) for some in defined.values()]
        return self._out(pa.table({"role": list(defined), "relations": relations}))
