package semcep.flink.runtime;

/**
 * The events of one batch that belong to one key group. Parcels are in no checkpoint.
 *
 * @param key the one that stands for the group
 * @param newest once the input has ended, the latest time that the sender has seen; else Times.DAWN
 */
public record Parcel(int key, byte[] records, long newest) {}
