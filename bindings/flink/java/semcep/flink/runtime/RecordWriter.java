package semcep.flink.runtime;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Date;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import semcep.flink.EventWriter;
import semcep.flink.Reject;

/** Writes events as engine/shard/records.h lays them out. */
final class RecordWriter implements EventWriter {
  private static final int STREAM_AT = 4;
  private static final int TIME_AT = 8;
  private static final int RANK_AT = 16;
  private static final int HEADER = 24;

  private static final byte UNBOUND = 0;
  private static final byte FALSE = 1;
  private static final byte TRUE = 2;
  private static final byte INTEGER = 3;
  private static final byte DOUBLE = 4;
  private static final byte TIME = 5;
  private static final byte TEXT = 6;
  private static final byte DECIMAL = 7;
  private static final int MOST_PLACES = 18;

  private final Layout.Stream stream;
  private final int timeAttribute;
  private final int attributes;
  private final Batch batch;
  private final long usualRank;

  // Of the event at hand.
  private int start;
  private int written;
  private String fault;

  RecordWriter(Layout.Stream stream, Batch batch, long usualRank) {
    this.stream = stream;
    this.timeAttribute = stream.timeAttribute;
    this.attributes = stream.attributes.size();
    this.batch = batch;
    this.usualRank = usualRank;
  }

  void begin() {
    start = batch.extend(HEADER);
    written = 0;
    fault = null;
    batch.putInt(start + STREAM_AT, stream.number);
    batch.putLong(start + RANK_AT, usualRank);
  }

  void end(StreamRecord<?> element) {
    if (written != attributes) {
      throw new SuppressRestartsException(Errors.usage(
          "the encoder of the stream '" + stream.name + "' wrote " + written + " values, not " + attributes,
          "write one for each of " + String.join(", ", stream.attributes)));
    }
    if (timeAttribute < 0) {
      long time = element.hasTimestamp() ? Times.toNanos(element.getTimestamp()) : Times.DAWN;
      batch.putLong(start + TIME_AT, time);
      if (!isTime(time)) {
        fault =
            "the stream has no TIMESTAMP, and Flink has no timestamp of the years 1678 to 2261 for the event";
      }
    }
    batch.putInt(start, batch.size - start);
    if (fault != null) {
      batch.size = start;
      batch.rejects.add(new Reject(stream.name, 0, fault, String.valueOf(element.getValue())));
    }
  }

  @Override
  public EventWriter rank(long rank) {
    batch.putLong(start + RANK_AT, rank);
    return this;
  }

  @Override
  public EventWriter epochMillis(long time) {
    return epochNanos(Times.toNanos(time));
  }

  @Override
  public EventWriter epochNanos(long time) {
    if (!isTime(time)) {
      return refuse("the time is not in the years 1678 to 2261");
    }
    if (written != timeAttribute) {
      return word(TIME, time);
    }
    batch.putLong(start + TIME_AT, time);
    written++;
    return this;
  }

  @Override
  public EventWriter add(long value) {
    return written == timeAttribute ? epochMillis(value) : word(INTEGER, value);
  }

  @Override
  public EventWriter add(double value) {
    return word(DOUBLE, Double.doubleToRawLongBits(value));
  }

  @Override
  public EventWriter add(boolean value) {
    next(value ? TRUE : FALSE, 0);
    return this;
  }

  @Override
  public EventWriter add(String text) {
    if (text == null) {
      next(UNBOUND, 0);
    } else if (written == timeAttribute) {
      addIsoTime(text);
    } else {
      addText(text);
    }
    return this;
  }

  @Override
  public EventWriter addObject(Object value) {
    if (value == null || value instanceof String) {
      return add((String) value);
    } else if (value instanceof Long || value instanceof Integer || value instanceof Short
        || value instanceof Byte) {
      return add(((Number) value).longValue());
    } else if (value instanceof Double number) {
      return add(number.doubleValue());
    } else if (value instanceof Float) {
      return add(Double.parseDouble(value.toString())); // 0.1f is 0.1
    } else if (value instanceof Boolean truth) {
      return add(truth.booleanValue());
    } else if (value instanceof BigDecimal number) {
      return addDecimal(number);
    } else if (value instanceof BigInteger || value instanceof URI || value instanceof CharSequence) {
      return add(value.toString());
    }
    Instant time = instantOf(value);
    return time != null ? addInstant(time)
                        : refuse("a " + value.getClass().getName() + " is no value of an event");
  }

  private static Instant instantOf(Object value) {
    if (value instanceof Instant time) {
      return time;
    } else if (value instanceof LocalDateTime time) {
      return time.toInstant(ZoneOffset.UTC);
    } else if (value instanceof LocalDate day) {
      return day.atStartOfDay().toInstant(ZoneOffset.UTC);
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant();
    } else if (value instanceof ZonedDateTime time) {
      return time.toInstant();
    } else if (value instanceof Timestamp time) {
      return time.toInstant();
    }
    return value instanceof Date time ? Instant.ofEpochMilli(time.getTime()) : null;
  }

  private EventWriter addInstant(Instant time) {
    boolean fits = Math.abs(time.getEpochSecond()) < Long.MAX_VALUE / 1_000_000_000;
    return epochNanos(fits ? time.getEpochSecond() * 1_000_000_000 + time.getNano() : Times.DAWN);
  }

  private void addIsoTime(String text) {
    try {
      addObject(DateTimeFormatter.ISO_DATE_TIME.parseBest(text, ZonedDateTime::from, LocalDateTime::from));
    } catch (DateTimeParseException malformed) {
      refuse("'" + text + "' is no time in ISO 8601");
    }
  }

  private EventWriter addDecimal(BigDecimal number) {
    if (number.scale() < 0 || number.scale() > MOST_PLACES
        || number.unscaledValue().bitLength() >= Long.SIZE) {
      return add(number.stripTrailingZeros().toPlainString());
    }
    int at = next(DECIMAL, Long.BYTES + 1);
    batch.putLong(at, number.unscaledValue().longValue());
    batch.bytes[at + Long.BYTES] = (byte) number.scale();
    return this;
  }

  /** ASCII needs no array of its own. */
  private void addText(String text) {
    int length = text.length();
    int at = next(TEXT, Integer.BYTES + length) + Integer.BYTES;
    byte[] bytes = batch.bytes;
    int bits = 0;
    for (int i = 0; i < length; i++) {
      char letter = text.charAt(i);
      bits |= letter;
      bytes[at + i] = (byte) letter;
    }
    if (bits > Byte.MAX_VALUE) {
      batch.size = at;
      batch.append(Native.bytes(text));
    }
    batch.putInt(at - Integer.BYTES, batch.size - at);
  }

  private EventWriter word(byte tag, long bits) {
    batch.putLong(next(tag, Long.BYTES), bits);
    return this;
  }

  /** Starts a value that is not the event's time, and returns where its `size` bytes go. */
  private int next(byte tag, int size) {
    if (written == timeAttribute) {
      refuse(tag == UNBOUND ? "the event has no time" : "the value is no time");
    } else {
      written++;
    }
    int at = batch.extend(1 + size);
    batch.bytes[at] = tag;
    return at + 1;
  }

  private EventWriter refuse(String why) {
    if (fault == null && written < attributes) {
      fault = stream.attributes.get(written) + ": " + why;
    }
    written++;
    return this;
  }

  private static boolean isTime(long nanos) {
    return nanos != Times.DAWN && nanos != Long.MAX_VALUE;
  }
}
