package semcep.flink.runtime;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.CompositeType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import semcep.flink.EventEncoder;
import semcep.flink.EventWriter;

/** Finds a stream's attributes among the fields of rows. */
public final class RowEncoder implements EventEncoder<Row> {
  private static final long serialVersionUID = 1;

  private final String[] names; // for each attribute
  private final int[] positions; // null if the type does not tell the fields, as that of a table does not

  public RowEncoder(Layout.Stream stream, TypeInformation<Row> type) {
    names = stream.attributes.toArray(String[] ::new);
    if (!(type instanceof CompositeType<Row> composite)) {
      positions = null;
      return;
    }
    List<String> fields = List.of(composite.getFieldNames());
    positions = stream.attributes.stream().mapToInt(name -> find(name, fields, stream)).toArray();
    for (int at = 0; at < names.length; at++) {
      names[at] = fields.get(positions[at]);
    }
  }

  private static int find(String name, List<String> fields, Layout.Stream stream) {
    if (fields.contains(name)) {
      return fields.indexOf(name);
    }
    return IntStream.range(0, fields.size())
        .filter(at -> fields.get(at).equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            ()
                -> Errors.usage("the rows of the stream '" + stream.name + "' have no field '" + name + "'",
                    "their fields are " + String.join(", ", fields)));
  }

  @Override
  public void encode(Row row, EventWriter out) {
    if (row.getKind() != RowKind.INSERT) {
      throw Errors.usage(
          "an event cannot be changed or taken back, but a row is of the kind " + row.getKind());
    }
    boolean isNamed = positions == null || row.getFieldNames(false) != null;
    for (int at = 0; at < names.length; at++) {
      out.addObject(isNamed ? row.getField(names[at]) : row.getField(positions[at]));
    }
  }
}
