package semcep.flink;

import java.io.Serializable;

/** Hands the attributes of an event to the engine. */
@FunctionalInterface
public interface EventEncoder<T> extends Serializable {
  /** Writes one value for each attribute that is not computed, in the order of the stream's declaration. */
  void encode(T event, EventWriter out);
}
