package semcep.flink.runtime;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import semcep.flink.EventEncoder;
import semcep.flink.EventWriter;
import semcep.flink.SemcepException;

/** Finds a stream's attributes among the fields of rows. */
public final class RowEncoder implements EventEncoder<Row> {
  private static final long serialVersionUID = 1;

  private final Layout.Stream stream;
  // For each attribute. They are null if the type does not tell the fields, as that of a table does not.
  private final String[] names;
  private final int[] positions;

  public RowEncoder(Layout.Stream stream, TypeInformation<Row> type) {
    this.stream = stream;
    if (!(type instanceof CompositeType<Row> composite)) {
      names = null;
      positions = null;
      return;
    }
    List<String> fields = List.of(composite.getFieldNames());
    names = stream.attributes.stream()
                .map(name -> find(name, fields).orElseThrow(() -> lacking(name, fields)))
                .toArray(String[] ::new);
    positions = Arrays.stream(names).mapToInt(fields::indexOf).toArray();
  }

  private static Optional<String> find(String attribute, Collection<String> fields) {
    if (fields.contains(attribute)) {
      return Optional.of(attribute);
    }
    return fields.stream().filter(attribute::equalsIgnoreCase).findFirst();
  }

  private SemcepException lacking(String attribute, Collection<String> fields) {
    return Errors.usage("the rows of the stream '" + stream.name + "' have no field '" + attribute + "'",
        fields.isEmpty() ? "name their fields, as Types.ROW_NAMED does"
                         : "their fields are " + String.join(", ", fields));
  }

  @Override
  public void encode(Row row, EventWriter out) {
    if (row.getKind() != RowKind.INSERT) {
      throw new SuppressRestartsException(Errors.usage(
          "an event cannot be changed or taken back, but a row is of the kind " + row.getKind()));
    }
    // Such a row may leave out the fields that are null.
    boolean hasOnlyNames = row.getFieldNames(false) != null;
    if (names != null) {
      for (int at = 0; at < names.length; at++) {
        out.addObject(hasOnlyNames ? row.getField(names[at]) : row.getField(positions[at]));
      }
      return;
    }
    Set<String> fields = Objects.requireNonNullElse(row.getFieldNames(true), Set.of());
    for (String attribute : stream.attributes) {
      Optional<String> field = find(attribute, fields);
      if (field.isEmpty() && !hasOnlyNames) {
        throw new SuppressRestartsException(lacking(attribute, fields));
      }
      out.addObject(field.isPresent() ? row.getField(field.get()) : null);
    }
  }
}
