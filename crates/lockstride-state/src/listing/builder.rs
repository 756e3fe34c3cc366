//! Makes a listing one value at a time.

use std::fmt;

use serde::Serialize;

use super::Listing;
use super::node::Value;
use super::writer::Writer;
use crate::Element;
use crate::column::Bulk;
use crate::snapshot::Error;

/// Makes a [`Listing`] field by field. It starts inside the state's own struct.
///
/// The first mistake in a sequence of calls is kept, and [`finish`](Self::finish) returns it.
///
/// ```
/// use lockstride_math::fx;
/// use lockstride_state::Listing;
///
/// let mut builder = Listing::builder();
/// builder.field("gold").value(&250);
/// builder.field("units").begin_struct();
/// builder.field("x").column(&[fx!(1), fx!(2.5)]).end();
/// assert_eq!(format!("{:?}", builder.finish()?), "Listing({gold: 250, units: {x: [1, 2.5]}})");
/// # Ok::<(), lockstride_state::snapshot::Error>(())
/// ```
pub struct ListingBuilder(Result<Writer, Error>);

impl Listing {
    /// Starts a listing of a state that serde doesn't know, such as one in another language.
    pub fn builder() -> ListingBuilder {
        let mut builder = ListingBuilder(Ok(Writer::default()));
        builder.begin_struct();
        builder
    }
}

impl ListingBuilder {
    /// Names the next value. Each value in a struct needs a name, and no other may have one.
    pub fn field(&mut self, name: &str) -> &mut Self {
        self.step(|writer| writer.name_next(name))
    }

    /// Adds a number, a string, or anything else that [`Listing::of`] takes.
    pub fn value<T: Serialize + ?Sized>(&mut self, value: &T) -> &mut Self {
        self.step(|writer| value.serialize(writer))
    }

    /// Adds `values` in one block, as a [`Column`](crate::Column) of them would be.
    pub fn column<T: Element>(&mut self, values: &[T]) -> &mut Self {
        self.value(&Bulk(values))
    }

    /// Begins a struct, whose values each follow a [`field`](Self::field).
    pub fn begin_struct(&mut self) -> &mut Self {
        self.step(|writer| writer.begin(Value::Struct))
    }

    /// Begins a list.
    pub fn begin_list(&mut self) -> &mut Self {
        self.step(|writer| writer.begin(Value::List))
    }

    /// Begins a map, which takes a key, its value, the next key, and so on.
    pub fn begin_map(&mut self) -> &mut Self {
        self.step(|writer| writer.begin(Value::Map))
    }

    /// Begins an enum's variant or an object's class, which takes one value or none.
    pub fn begin_variant(&mut self, name: &str) -> &mut Self {
        self.step(|writer| writer.begin_variant(name))
    }

    /// Ends what was begun last.
    pub fn end(&mut self) -> &mut Self {
        self.step(|writer| match writer.open.len() {
            ..=1 => Err(Error::invalid("`end` has no matching `begin`")),
            _ => writer.end(),
        })
    }

    /// The listing, or the first mistake made in building it.
    pub fn finish(self) -> Result<Listing, Error> {
        let mut writer = self.0?;
        writer.end()?;
        Listing::checked(writer.finish()?)
    }

    fn step(&mut self, step: impl FnOnce(&mut Writer) -> Result<(), Error>) -> &mut Self {
        if let Ok(Err(error)) = self.0.as_mut().map(step) {
            self.0 = Err(error);
        }
        self
    }
}

impl fmt::Debug for ListingBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let error = self.0.as_ref().err();
        formatter.debug_struct("ListingBuilder").field("error", &error).finish_non_exhaustive()
    }
}
