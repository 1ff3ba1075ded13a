"""The contract that every estimator of a hypergraph follows."""

import inspect
from typing import TYPE_CHECKING, Any, Self

from hedgerow.core.errors import InputError, NotFittedError, listing
from hedgerow.core.runtime.html_repr import HTMLReprMixin


class Estimator(HTMLReprMixin):
    """Base class of estimators: scikit-learn's conventions, without the cost of importing it.

    A subclass is a ``@dataclass(kw_only=True, eq=False)`` whose constructor only stores its parameters. ``fit``
    returns ``self`` and sets the learned attributes, whose names end in an underscore. Reading one of them before
    ``fit`` raises `NotFittedError`.
    """

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters.

        Parameters
        ----------
        deep : bool, default=True
            Also return the parameters of nested estimators, as ``parameter__nested``.

        Returns
        -------
        dict of str to object
            The value of each parameter.
        """
        parameters = {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}
        nested = {
            f"{name}__{nested_name}": nested_value
            for name, value in parameters.items()
            if deep and isinstance(value, Estimator)
            for nested_name, nested_value in value.get_params().items()
        }
        return parameters | nested

    def set_params(self, **params: Any) -> Self:
        """Change parameters, which take effect at the next ``fit``.

        Parameters
        ----------
        **params
            New values, by the names that `get_params` returns.

        Returns
        -------
        self

        Raises
        ------
        InputError
            If a name is not a parameter of this estimator.
        """
        # Sorted, so that a nested estimator is replaced before its own parameters are set.
        for key, value in sorted(params.items()):
            if key not in (valid_keys := self.get_params()):
                choices = listing(valid_keys, len(valid_keys))
                raise InputError(
                    f"{type(self).__name__} has no parameter {key!r}; it has {choices}.", parameter=key
                )
            name, _, nested_name = key.partition("__")
            if nested_name:
                getattr(self, name).set_params(**{nested_name: value})
            else:
                setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return any(map(_is_learned_attribute, vars(self)))

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted. Call fit first.")

    if not TYPE_CHECKING:  # A type checker that saw __getattr__ would accept any attribute.

        def __getattr__(self, name: str) -> Any:
            if _is_learned_attribute(name):
                self._check_fitted()
            return object.__getattribute__(self, name)


def _is_learned_attribute(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")
